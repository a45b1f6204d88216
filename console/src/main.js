import { Refusal } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { startShell } from "./shell/shell.js";
import { identify } from "./shell/sign-in.js";
import { applyTheme } from "./shell/theme.js";
import { failure } from "./ui/loading.js";
import { viewer } from "./viewer/viewer.js";

/** The `activity` profile's listener shows the viewer alone, and has no other route of the API. */
const isViewerAlone = location.pathname === "/graph";

async function start() {
  try {
    if (isViewerAlone) {
      const page = viewer({ signal: new AbortController().signal, isAlone: true });
      document.body.append(h("main", { class: "alone" }, page));
      return;
    }
    startShell(await identify());
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const retry = () => location.reload();
    document.body.append(h("main", { class: "alone" }, failure(error, retry)));
  }
}

applyTheme();
start();
