// CodeMirror would put its rules in a <style> element, which the Content-Security-Policy forbids.
// They go into a constructed sheet instead, in a layer so that the page's own rules win.

import { StyleModule } from "style-mod";

const sheet = new CSSStyleSheet();
document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];

StyleModule.mount = (_root, modules) => {
  const rules = [modules].flat().map((module) => module.getRules());
  sheet.replaceSync(`@layer codemirror { ${rules.join("\n")} }`);
};
