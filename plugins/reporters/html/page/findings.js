// Findings, each with a link to its evidence.
import { element, link, note, section } from "./dom.js";

/** @type {[RegExp, string][]} */
const EVIDENCE = [
    [/not_hidden$/, "bandwidth"],
    [/^straggling_rank$/, "ranks"],
    [/^(unused_cores|straggling_node)$/, "heatmap"],
    [/^noisy_repetitions$/, "variables"],
    [/^version_drift$/, "versions"],
    [/^(nodes_differ|hardware_differs)$/, "system"],
    [/^(probe|node)_silent$/, "probes"],
];

/** @param {import("./data.js").Finding} finding */
function evidenceLink({ rule, probe, metric, execution, repetition }) {
    const named = EVIDENCE.find(([pattern]) => pattern.test(rule))?.[1] ?? "timeline";
    const place = probe === "pmpi" && named !== "bandwidth" && named !== "probes" ? "ranks" : named;

    return `#${execution ? `e${execution}r${repetition}` : "study"}/${place}${metric ? `/${encodeURIComponent(metric)}` : ""}`;
}

/** @param {import("./data.js").Finding[]} findings @param {boolean} finished */
export function findingsSection(findings, finished) {
    const items = findings.map((finding) =>
        element("li", {}, `${finding.text} `, link(evidenceLink(finding), "show")),
    );

    return section(
        "findings",
        "Findings",
        items.length
            ? element("ul", { className: "findings" }, items)
            : note(finished ? "Nothing stands out in what was measured." : "None so far."),
    );
}
