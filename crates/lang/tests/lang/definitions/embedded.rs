//! Code inside a file of another language.

use nearmiss_lang::Language;
use nearmiss_lang::symbols::{Extractor, extract};

use super::check;

#[test]
fn scripts_in_markup() {
    check(&[
        (
            "vue",
            "<template>function no() {}</template>\n<script setup lang=\"ts\" generic=\"T extends A<B>\">\ninterface Row { id: T }\n</script>",
            "Row Row.id",
        ),
        (
            "vue",
            "<script>\nexport default { props: { size: Number }, methods: { close() {} } }\n</script>",
            "props props.size methods methods.close",
        ),
        ("svelte", "<script context=module>export const a = 1</script><script>export let b</script>", "a b"),
        ("astro", "---\nconst title: string = ''\n---\n<h1/><script>function c() {}</script>", "title c"),
        (
            "html",
            "<!-- <script>var no</script> --><SCRIPT src=x /><Script type='text/javascript'>var d</SCRIPT>",
            "d",
        ),
        (
            "html",
            "<script type=\"text/template\">var no</script><textarea><script>var no</script></textarea>",
            "",
        ),
        ("html", "<script>function open() {}", "open"),
    ]);
}

const NOTEBOOK: &str = r#"{
 "cells": [
  {"cell_type": "markdown", "source": ["def prose():\n"]},
  {"cell_type": "code", "source": ["%%bash\n", "shell=1"]},
  {"outputs": [{"text": ["def output():\n"]}], "execution_count": 12, "source": [
    "!echo it's\n",
    "class Model:\n",
    "    def fit(self):\n",
    "        \"\"\"\n",
    "        def quoted():\n",
    "        \"\"\""
   ], "cell_type": "code"},
  {"cell_type": "code", "source": "rate = 1\ndef gr\u00f6\u00dfe(): pass"}
 ]
}"#;

#[test]
fn cells_of_notebooks() {
    let in_r = r#"{"cells": [{"cell_type": "code", "source": "tidy <- function() 1"}], "metadata": {"kernelspec": {"language": "R"}}}"#;
    check(&[
        ("ipynb", NOTEBOOK, "Model Model.fit rate größe"),
        ("ipynb", in_r, "tidy"),
        ("ipynb", "{\"cells\": [{", ""),
    ]);
    let symbols = extract(Extractor::Lines, Language::from_name("ipynb").unwrap(), NOTEBOOK.as_bytes());
    assert_eq!((symbols[0].line, symbols[0].last_line), (7, 11));
}
