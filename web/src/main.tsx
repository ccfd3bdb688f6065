import { render } from "preact";

import { App } from "./shell/App";
import "./styles/theme.css";
import "./styles/widgets.css";
import "./styles/shell.css";
import "./styles/code.css";
import "./styles/search.css";
import "./styles/browse.css";
import "./styles/pages.css";
import "./styles/history.css";

render(<App />, document.getElementById("app") ?? document.body);
