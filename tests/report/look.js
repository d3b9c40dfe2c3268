// look.js PAGE[#ADDRESS] [CODE]: open a report in Chromium and print what CODE returns, as JSON.
// Fails on any request, dialog, or error or warning in the console.
// SCREENSHOT=FILE.png saves a picture, of the top HEIGHT pixels if that is set; PDF=FILE prints it;
// SCHEME=dark asks for that.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

// What CODE can use.
function addHelpers() {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const settle = async () => {
        do await new Promise((done) => setTimeout(done, 20));
        while (all(".chart[aria-busy=true]").length);
    };
    const pick = (menu, index) => {
        menu.selectedIndex = index;
        menu.dispatchEvent(new Event("change"));
        return settle();
    };

    Object.assign(window, {
        all,
        settle,
        text: (selector) =>
            all(selector)
                .map((each) => each.textContent)
                .join("\n"),
        rows: (selector) =>
            all(`${selector} tbody tr`).map((row) =>
                [...row.cells].map((cell) => cell.textContent),
            ),
        chart: (name) => all(".chart").find((each) => each.ariaLabel === name),
        // A trace of the timeline, in its unit without a prefix.
        curve(panel, name) {
            const { x, y, meta } = window
                .chart("timeline")
                .data.find((trace) => trace.meta.panel === panel && trace.name === name);

            return { x, y: y.map((value) => value && value * meta.factor), unit: meta.unit };
        },
        choose(name, entry) {
            const menu = all("select").find((each) => each.name === name);
            const index = [...menu.options].findIndex((option) => option.text === entry);

            if (index < 0) throw new Error(`${name} has no entry ${entry}`);
            return pick(menu, index);
        },
        follow(link) {
            link.click();
            return settle();
        },
        // Show the first few entries of every menu.
        async tour() {
            for (let place = 0; place < all("select").length; place++) {
                const menu = all("select")[place];

                for (let index = Math.min(menu.length, 4) - 1; index >= 0; index--)
                    await pick(menu, index);
            }
        },
    });
}

const [address, code = "await tour()"] = process.argv.slice(2);
const [file, hash] = address.split("#");
const url = pathToFileURL(resolve(file)).href;
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
const page = await browser.newPage({
    viewport: { width: 1100, height: Number(process.env.HEIGHT ?? 900) },
    colorScheme: process.env.SCHEME,
    offline: true,
});
const complain = (text) => {
    console.error(text);
    process.exitCode = 1;
};

try {
    page.on(
        "request",
        (request) =>
            request.url().startsWith(url) ||
            /^(data|blob):/.test(request.url()) ||
            complain(`request: ${request.url()}`),
    );
    page.on(
        "console",
        (message) =>
            ["error", "warning"].includes(message.type()) && complain(`console: ${message.text()}`),
    );
    page.on("pageerror", (error) => complain(error.stack));
    page.on("dialog", (dialog) => (complain(`dialog: ${dialog.message()}`), dialog.dismiss()));
    await page.addInitScript(addHelpers);
    await page.goto(hash ? `${url}#${hash}` : url);
    await page.waitForSelector("main h1");
    console.log(
        JSON.stringify(await page.evaluate(`settle().then(async () => { ${code} })`)) ?? "null",
    );
    if (process.env.SCREENSHOT)
        await page.screenshot({ path: process.env.SCREENSHOT, fullPage: !process.env.HEIGHT });
    if (process.env.PDF) await page.pdf({ path: process.env.PDF, format: "A4" });
} finally {
    await browser.close();
}
