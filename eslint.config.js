import js from "@eslint/js";
import globals from "globals";

export default [
    { ignores: ["build*/", "third-party/", "page.js", "plotly.js"] },
    js.configs.recommended,
    {
        languageOptions: { globals: globals.browser },
        rules: {
            eqeqeq: "error",
            "prefer-const": ["error", { destructuring: "all" }],
            "no-restricted-properties": [
                "error",
                { property: "innerHTML" },
                { property: "outerHTML" },
                { property: "insertAdjacentHTML" },
            ],
        },
    },
    { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
