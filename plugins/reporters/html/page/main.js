// The page's frame. An address is #study or #eEXECUTIONrREPETITION, then /PLACE, then /METRIC.
import { canDraw } from "./charts.js";
import { jobs, run, totals } from "./data.js";
import { block, element, link, note, notice, paragraph, statusLabel } from "./dom.js";
import { findingsSection } from "./findings.js";
import { jobSections, jobSummary } from "./job.js";
import { studySections } from "./study.js";
import { counted, digits } from "./units.js";

const runName = run.run.slice(run.run.lastIndexOf("/") + 1);

function studySummary() {
    const statuses = [...new Set(jobs.map((job) => job.status))];
    const cached = jobs.filter((job) => job.cached).length;

    return paragraph(
        `${counted(jobs.length, "job")} in ${counted(new Set(jobs.map((job) => job.execution)).size, "configuration")}`,
        statuses.flatMap((status) => [
            ` · ${digits(jobs.filter((job) => job.status === status).length)} `,
            statusLabel(status),
        ]),
        cached > 0 && ` · ${digits(cached)} from the cache`,
    );
}

/** @param {import("./data.js").Job | undefined} job */
function findingsOf(job) {
    if (!job || jobs.length === 1) return totals.findings;
    return job.findings.map((finding) => ({
        ...finding,
        execution: job.execution,
        repetition: job.repetition,
        text: (finding.names_node ? `${finding.node}: ` : "") + finding.text,
    }));
}

/** @param {import("./data.js").Job | undefined} job none for the study @param {string} metric */
function buildView(job, metric) {
    const inStudy = job && jobs.length > 1;
    const title = `${run.name ?? runName}${inStudy ? `: execution ${job.execution}, repetition ${job.repetition}` : ""}`;
    const finished = (job ? [job] : jobs).every((each) => each.ended);
    const time = (job?.detail?.started ?? run.created).replace(/T(.{8})[.\d]*/, " $1 ");
    const contents = element("nav", {});
    const view = block(
        inStudy && element("nav", {}, link("#study", "← the whole study")),
        element("h1", {}, title),
        run.description && paragraph(run.description),
        job ? jobSummary(job) : studySummary(),
        run.command && element("pre", {}, run.command),
        note(`${run.run} · ${run.scheduler} · ${time}`),
        contents,
        !canDraw &&
            notice(
                "This installation has no chart library, so the page has only tables. For charts, run ./setup.sh build where npm works, or build from a release tarball; then run iops report again.",
            ),
        !finished &&
            notice(
                "This run had not finished when the page was written. To bring it up to date: iops report",
            ),
        totals.warnings
            .filter((warning) => !totals.findings.some((finding) => finding.text === warning))
            .map((warning) => notice(warning)),
        findingsSection(findingsOf(job), finished),
        job ? jobSections(job) : studySections(metric),
    );

    for (const part of view.querySelectorAll("section"))
        contents.append(
            link(`${job?.link ?? "#study"}/${part.id}`, part.firstChild?.textContent ?? ""),
        );
    document.title = `${title} · iops`;
    return view;
}

/** @type {import("./data.js").Job | undefined | null} */
let shownJob = null;

function followAddress() {
    const [name, place, metric] = location.hash.split("/");
    const job = jobs.length === 1 ? jobs[0] : jobs.find((each) => each.link === name);

    if (job !== shownJob || metric) {
        document
            .querySelector("main")
            ?.replaceChildren(buildView(job, decodeURIComponent(metric ?? "")));
        scrollTo(0, 0);
    }
    shownJob = job;
    if (place)
        (
            document.getElementById(place) ??
            document.getElementById("timeline") ??
            document.getElementById("metrics")
        )?.scrollIntoView();
}

addEventListener("hashchange", followAddress);
followAddress();
