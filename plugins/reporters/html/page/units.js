// Numbers with their units, written as `iops show` writes them.

const BINARY_PREFIXES = ["", "Ki", "Mi", "Gi", "Ti", "Pi"];
const DECIMAL_PREFIXES = ["", "k", "M", "G", "T", "P"];

/**
 * The unit in which values up to this size read best.
 * @param {number} largest @param {string} unit
 */
export function scaleFor(largest, unit) {
    const bytes = unit === "B" || unit === "B/s";
    const base = bytes ? 1024 : 1000;
    let step = 0;

    if (unit === "s" && largest > 0 && largest < 1) {
        while (largest < base ** -step && step < 3) step++;
        return { factor: base ** -step, unit: ["s", "ms", "µs", "ns"][step] };
    }
    if (bytes || unit === "J" || unit === "W")
        while (largest >= base ** (step + 1) && step < 5) step++;
    return {
        factor: base ** step,
        unit: unit === "C" ? "°C" : (bytes ? BINARY_PREFIXES : DECIMAL_PREFIXES)[step] + unit,
    };
}

/** @param {Iterable<number | null>} values */
export function largestOf(values) {
    let largest = 0;

    for (const value of values)
        if (value !== null && Math.abs(value) > largest) largest = Math.abs(value);
    return largest;
}

/** Three digits, or all of a whole number. @param {number} value */
export function digits(value) {
    const size = Math.abs(value);

    if (size >= 1e15 || (size > 0 && size < 1e-4)) return value.toExponential(2);
    return Number.isInteger(value) || size >= 100
        ? Math.round(value).toLocaleString("en")
        : value.toPrecision(3);
}

/** @param {number | null | undefined} value @param {string} [unit] */
export function quantity(value, unit = "") {
    if (typeof value !== "number" || !Number.isFinite(value)) return "–";
    const scale = scaleFor(Math.abs(value), unit);
    return `${digits(value / scale.factor)} ${scale.unit}`.trim();
}

/** @param {string} name @param {string} unit */
export const withUnit = (name, unit) => (unit ? `${name} (${unit})` : name);
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${digits(count)} ${noun}${count === 1 ? "" : "s"}`;
