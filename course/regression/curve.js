// What `explore_curve` draws, for the browser: its three sliders have half a million positions.
export default function frame({ a, b, c }, { x, y, along, target, ink, curve, reached, grey }) {
  const height = (km) => [a, b, c].reduce((sum, each) => sum * km + each);
  const ends = x.map((km, i) => [y[i], height(km)]);
  const miss = ends.reduce((sum, each) => sum + Math.max(...each) - Math.min(...each), 0);
  const formula = `ŷ = ${a}x² + ${b}x + ${c}`.replaceAll("+ -", "− ").replaceAll("-", "−");
  const news = miss < target ? ". Target reached!" : "";
  return {
    caption: `${formula}: total miss ${Math.round(miss).toLocaleString("en")}${news}`,
    lines: [
      { x: x.map((km) => [km, km]), y: ends, colour: ink, width: 1, dotted: true, panel: 0 },
      { x: [along], y: [along.map(height)], colour: curve, width: 2.5, panel: 0 },
      { x: [[0.25, 0.25]], y: [[0, miss]], colour: news ? reached : grey, width: 26, panel: 1 },
    ],
  };
}
