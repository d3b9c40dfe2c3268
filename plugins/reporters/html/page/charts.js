// All that touches Plotly. Without it, there are no charts and the rest of the page stands.
import { element } from "./dom.js";
import { largestOf, scaleFor, withUnit } from "./units.js";

/** @type {{newPlot: (into: Element, traces: object[], layout: object, config: object) => Promise<unknown>,
 *     purge: (chart: Element) => void} | undefined} */
const plotly = Reflect.get(window, "Plotly");
export const canDraw = plotly !== undefined;

// Okabe and Ito's colours for colour-blind readers, with grey for black.
export const COLOURS = [
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#999999",
    "#c9bb1f",
];
/** @param {number} index */
export const colour = (index) => COLOURS[index % COLOURS.length];

/** Plotly reads tags, entities and %{...} in its texts. @param {unknown} text */
export const literal = (text) =>
    String(text).replace(/[&<>]|%(?=\{)/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** @param {string} title @param {object} [more] */
export function axis(title, more) {
    return {
        title: { text: literal(title), standoff: 8 },
        automargin: true,
        zeroline: false,
        exponentformat: "SI",
        ...more,
    };
}

/** An axis of names, which stay in their order even if they look like numbers.
 * @param {string} title @param {unknown[]} names @param {object} [more] */
export function namedAxis(title, names, more) {
    const every = Math.ceil(names.length / 20);
    const tickvals = [...names.keys()].filter((index) => index % every === 0);
    /** @param {string} name */
    const shortened = (name) =>
        name.length > 30 ? `${name.slice(0, 14)}…${name.slice(-14)}` : name;

    return axis(title, {
        tickvals,
        ticktext: tickvals.map((index) => literal(shortened(String(names[index])))),
        showgrid: false,
        ...more,
    });
}

/** @type {Set<Element>} */
const drawnCharts = new Set();

/** @param {string} name @param {object[]} traces @param {{height?: number} & Record<string, unknown>} layout */
export function chart(name, traces, layout) {
    const height = layout.height ?? 300;
    const box = element("div", {
        className: "chart",
        role: "img",
        ariaLabel: name,
        ariaBusy: "true",
    });

    if (!plotly) return null;
    box.style.height = `${height}px`;
    // Plotly measures its box, so it runs once the caller has put that on the page.
    queueMicrotask(async () => {
        for (const old of drawnCharts)
            if (!old.isConnected && drawnCharts.delete(old)) plotly.purge(old);
        if (!box.isConnected) return;
        drawnCharts.add(box);
        await plotly.newPlot(
            box,
            traces,
            {
                height,
                margin: { l: 70, r: 20, t: 28, b: 45 },
                paper_bgcolor: "rgba(0,0,0,0)",
                plot_bgcolor: "rgba(0,0,0,0)",
                font: { family: "system-ui, sans-serif", size: 12, color: "#777" },
                colorway: COLOURS,
                modebar: { bgcolor: "rgba(0,0,0,0)", color: "#888", activecolor: COLOURS[0] },
                ...layout,
            },
            {
                responsive: true,
                displaylogo: false,
                showSendToCloud: false,
                modeBarButtonsToRemove: ["select2d", "lasso2d", "autoScale2d"],
            },
        );
        box.ariaBusy = "false";
    });
    return box;
}

/** @param {string} name @param {(number | null)[][]} cells @param {string} unit
 * @param {object} trace @param {Record<string, unknown>} layout */
export function heatMap(name, cells, unit, trace, layout) {
    const scale = scaleFor(largestOf(cells.flat()), unit);

    return chart(
        name,
        [
            {
                type: "heatmap",
                z: cells.map((row) =>
                    row.map((value) => (value === null ? null : value / scale.factor)),
                ),
                colorscale: "Viridis",
                hoverongaps: false,
                hovertemplate: `%{text}<br>%{z:.4~g} ${literal(scale.unit)}<extra></extra>`,
                colorbar: {
                    title: { text: literal(withUnit(name, scale.unit)), side: "right" },
                    thickness: 12,
                    outlinewidth: 0,
                    exponentformat: "SI",
                },
                ...trace,
            },
        ],
        layout,
    );
}
