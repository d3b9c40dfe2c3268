// Tables that sort, and that turn pages and filter when long.
import { block, element } from "./dom.js";
import { digits, quantity } from "./units.js";

const PAGE_ROWS = 50;
const naturalOrder = new Intl.Collator("en", { numeric: true });

/**
 * @template T
 * @typedef {{title: string, value: (row: T) => unknown, show?: (row: T) => import("./dom.js").Child,
 *     unit?: string}} Column With a unit, even an empty one, the column holds quantities.
 */

/** @param {unknown} value */
const isAbsent = (value) => value === null || value === undefined || Number.isNaN(value);
/** @param {unknown} value */
export const asText = (value) =>
    isAbsent(value) ? "–" : typeof value === "object" ? JSON.stringify(value) : String(value);

/** What is absent comes last in either direction. @param {unknown} a @param {unknown} b @param {number} direction */
export function compareValues(a, b, direction = 1) {
    if (isAbsent(a) || isAbsent(b)) return Number(isAbsent(a)) - Number(isAbsent(b));
    return (
        direction *
        (typeof a === "number" && typeof b === "number"
            ? a - b
            : naturalOrder.compare(asText(a), asText(b)))
    );
}

/** @template T @param {Column<T>} column @param {T} row */
function cell(column, row) {
    const value = column.value(row);
    const plain =
        column.unit === undefined ? asText(value) : quantity(Number(value ?? NaN), column.unit);

    return element(
        "td",
        { className: column.unit === undefined ? "" : "number" },
        column.show ? column.show(row) : plain,
    );
}

/** @template T @param {T[]} rows @param {Column<T>[]} columns */
export function table(rows, columns) {
    const [body, position, filter] = [
        element("tbody", {}),
        element("span", {}),
        document.createElement("input"),
    ];
    let [sorted, shown, first] = [rows, rows, 0];

    /** @param {number} from */
    function turnTo(from) {
        first = from >= 0 && from < shown.length ? from : first;
        const page = shown.slice(first, first + PAGE_ROWS);
        body.replaceChildren(
            ...page.map((row) =>
                element(
                    "tr",
                    {},
                    columns.map((column) => cell(column, row)),
                ),
            ),
        );
        position.textContent = `${digits(first + Math.sign(page.length))} to ${digits(first + page.length)} of ${digits(shown.length)}`;
    }
    function refill() {
        const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
        /** @param {T} row */
        const text = (row) =>
            columns
                .map((column) => `${column.title}=${asText(column.value(row))} `)
                .join("")
                .toLowerCase();

        shown = sorted.filter((row) =>
            words.every((word) => text(row).includes(word.includes("=") ? `${word} ` : word)),
        );
        turnTo((first = 0));
    }
    /** @param {number} index */
    function sortBy(index) {
        const direction = headers[index].ariaSort === "ascending" ? -1 : 1;

        headers.forEach((header) => (header.ariaSort = null));
        headers[index].ariaSort = direction > 0 ? "ascending" : "descending";
        sorted = [...rows].sort((a, b) =>
            compareValues(columns[index].value(a), columns[index].value(b), direction),
        );
        refill();
    }
    const headers = columns.map((column, index) =>
        element(
            "th",
            { className: column.unit === undefined ? "" : "number" },
            element("button", { onclick: () => sortBy(index) }, column.title),
        ),
    );

    if (rows.length === 0) return null;
    Object.assign(filter, {
        type: "search",
        placeholder: "words or name=value",
        ariaLabel: "Filter",
        oninput: refill,
    });
    refill();
    return block(
        rows.length > PAGE_ROWS &&
            element(
                "div",
                { className: "controls" },
                filter,
                element(
                    "button",
                    { className: "turn", onclick: () => turnTo(first - PAGE_ROWS) },
                    "Previous",
                ),
                position,
                element(
                    "button",
                    { className: "turn", onclick: () => turnTo(first + PAGE_ROWS) },
                    "Next",
                ),
            ),
        element(
            "div",
            { className: "scroll" },
            element("table", {}, element("thead", {}, element("tr", {}, headers)), body),
        ),
    );
}

/** @param {[string, unknown][]} pairs @param {string} left @param {string} right */
export function pairTable(pairs, left, right) {
    return table(pairs, [
        { title: left, value: (pair) => pair[0] },
        { title: right, value: (pair) => pair[1] },
    ]);
}
