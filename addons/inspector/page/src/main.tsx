import { render } from "preact";
import "uplot/dist/uPlot.min.css";

const root = document.getElementById("app");
if (root) render(<h1>cadre inspector</h1>, root);
