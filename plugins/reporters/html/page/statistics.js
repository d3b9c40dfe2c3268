// Means with their confidence, and how much of a spread a grouping explains.

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);
/** @param {number[]} values */
export const mean = (values) => sum(values) / values.length;

/** @param {number[]} values */
function squaredDeviations(values) {
    const middle = mean(values);

    return sum(values.map((value) => (value - middle) ** 2));
}

/** @type {Map<number, number>} */
const knownQuantiles = new Map();

/** Student's two-sided 95 % quantile. @param {number} degrees */
export function t95(degrees) {
    const STEPS = 400;
    // With t = sqrt(n) tan(a), the density is cos(a)^(n - 1), and none of it lies beyond t = 1e9 / n^9.
    const widest = Math.atan(Math.max(1e9 / degrees ** 9, 60) / Math.sqrt(degrees));
    /** Simpson's rule. @param {number} angle */
    const areaTo = (angle) =>
        angle *
        sum(
            Array.from(
                { length: STEPS + 1 },
                (_, i) =>
                    (i % STEPS === 0 ? 1 : i % 2 ? 4 : 2) *
                    Math.cos((angle * i) / STEPS) ** (degrees - 1),
            ),
        );

    if (!knownQuantiles.has(degrees)) {
        const wanted = 0.95 * areaTo(widest);
        let [low, high] = [0, widest];

        for (let i = 0; i < 40; i++) {
            const middle = (low + high) / 2;

            [low, high] = areaTo(middle) < wanted ? [middle, high] : [low, middle];
        }
        knownQuantiles.set(degrees, Math.sqrt(degrees) * Math.tan(low));
    }
    return knownQuantiles.get(degrees) ?? NaN;
}

/** @typedef {{count: number, mean: number, margin: number}} Estimate */

/** The mean, and half its 95 % interval. NaN is left out. @param {number[]} all @returns {Estimate} */
export function estimate(all) {
    const values = all.filter(Number.isFinite);
    const count = values.length;

    return {
        count,
        mean: mean(values),
        margin:
            count < 2
                ? NaN
                : t95(count - 1) * Math.sqrt(squaredDeviations(values) / (count - 1) / count),
    };
}

/**
 * Omega squared: the share of the variance that lies between the groups, less what chance puts
 * there. NaN if that cannot be told.
 * @param {number[][]} groups
 */
export function explainedShare(groups) {
    const all = groups.flat();
    const total = squaredDeviations(all);
    const within = sum(groups.map(squaredDeviations));
    const chance = within / (all.length - groups.length);

    return groups.length < 2
        ? NaN
        : Math.max((total - within - (groups.length - 1) * chance) / (total + chance), 0);
}
