import { render } from "preact";
import "uplot/dist/uPlot.min.css";
import { App } from "./app";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/views.css";

const root = document.getElementById("app");
if (root) render(<App />, root);
