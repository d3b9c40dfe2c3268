// The scaling model a + b * p^i * log2(p)^j, chosen by leave-one-out cross-validation.
import { mean, sum } from "./statistics.js";
import { digits } from "./units.js";

export const FEWEST_POINTS = 5;

/** @typedef {{p: number, value: number}} Point */
/** @typedef {{i: number, j: number, a: number, b: number, error: number}} Model */

// Among many shapes, one fits the noise best by luck. So a shape must predict better by these
// factors to displace a plainer one.
const PENALTY = { varying: 3, fractional: 3, logarithm: 1.25, squaredLogarithm: 3 };
const POWERS = [0, 1, 2, 3, -1, -2, 1 / 2, 3 / 2, -1 / 2, 1 / 3, 2 / 3, 4 / 3, -1 / 3, -2 / 3];
const SHAPES = POWERS.flatMap((i) => [0, 1, 2].map((j) => ({ i, j })));

/** @param {{i: number, j: number}} shape @param {number} p */
const term = ({ i, j }, p) => p ** i * Math.log2(p) ** j;
/** @param {Omit<Model, "error">} model @param {number} p */
export const predict = (model, p) => model.a + model.b * term(model, p);

/** Least squares of the relative errors, as noise grows with the value.
 * @param {{i: number, j: number}} shape @param {Point[]} points @param {(point: Point) => number} size */
function fitShape(shape, points, size) {
    const weights = points.map((point) => size(point) ** -2);
    /** @param {(point: Point) => number} of */
    const weighted = (of) => sum(points.map((point, n) => weights[n] * of(point))) / sum(weights);
    const x = weighted((point) => term(shape, point.p));
    const y = weighted((point) => point.value);
    const b =
        shape.i || shape.j
            ? weighted((point) => (term(shape, point.p) - x) * (point.value - y)) /
              weighted((point) => (term(shape, point.p) - x) ** 2)
            : 0;

    return { ...shape, a: y - b * x, b };
}

/** @param {{i: number, j: number}} shape */
function penalty({ i, j }) {
    return (
        (i || j ? PENALTY.varying : 1) *
        (Number.isInteger(i) ? 1 : PENALTY.fractional) *
        (j === 2 ? PENALTY.squaredLogarithm : j && i ? PENALTY.logarithm : 1)
    );
}

/**
 * Null with too few points. The error is the root mean square of the relative errors with which
 * the other points predict each one.
 * @param {Point[]} points with distinct p above 0
 * @returns {Model | null}
 */
export function fitModel(points) {
    const least = mean(points.map((point) => Math.abs(point.value))) * 1e-3 || 1;
    /** @param {Point} point */
    const size = (point) => Math.abs(point.value) || least;
    // Long series are validated in ten folds, which keeps the work linear.
    const folds = Math.min(points.length, 10);

    if (points.length < FEWEST_POINTS) return null;
    const models = SHAPES.map((shape) => {
        const trained = Array.from({ length: folds }, (_, fold) =>
            fitShape(
                shape,
                points.filter((_, n) => n % folds !== fold),
                size,
            ),
        );
        const misses = points.map(
            (point, n) => ((predict(trained[n % folds], point.p) - point.value) / size(point)) ** 2,
        );

        return { ...fitShape(shape, points, size), error: Math.sqrt(mean(misses)) };
    });
    /** @param {Model} model */
    const score = (model) => (model.error + 1e-6) * penalty(model);
    return models.reduce((best, model) => (score(model) < score(best) ? model : best));
}

/** @param {Model} model @param {string} name of the variable */
export function formula({ i, j, a, b }, name) {
    const denominator = [1, 2, 3].find((n) => Number.isInteger(i * n)) ?? 1;
    const power =
        i === 1 ? "" : denominator === 1 ? `^${i}` : `^(${i * denominator}/${denominator})`;
    const factors = [
        digits(Math.abs(b)),
        i && name + power,
        j && `log2(${name})${j > 1 ? `^${j}` : ""}`,
    ];

    return i || j
        ? `${digits(a)} ${b < 0 ? "−" : "+"} ${factors.filter(Boolean).join(" · ")}`
        : digits(a);
}
