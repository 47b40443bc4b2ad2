// Builds the page from the JSON that ddtool put in it.

const data = JSON.parse(document.getElementById("data").textContent);

function list(lines) {
  return html("ul", { class: "quiet" }, lines.map((line) => html("li", {}, line)));
}

function claimEntry(claim) {
  const lines = claim.evidence.map((evidence) => evidence.text).concat(claim.advice, claim.source && `in ${claim.source}`);
  return html(
    "div",
    { class: "claim" },
    html("p", {}, html("span", { class: `verdict ${claim.verdict.split(" ")[0]}` }, claim.verdict), claim.prediction),
    list(lines.filter((line) => line)),
  );
}

function experimentSection(section) {
  const facts = Object.entries(section.provenance).map(([name, value]) => `${name}: ${value}`);
  facts.push(`last row stored: ${new Date(1000 * section.updated).toISOString().slice(0, 16).replace("T", " ")} UTC`);
  const tested = section.claims.filter((claim) => claim.evidence.length > 0);
  const untested = section.claims.filter((claim) => claim.evidence.length === 0);
  return html(
    "section",
    {},
    html("h2", {}, section.name),
    html("p", { class: "quiet" }, section.summary),
    section.warnings.map((warning) => html("p", { class: "warning" }, `${warning}.`)),
    section.figures.map((figure) => new Explorer(figure).node),
    section.troubles.length > 0 && [html("h3", {}, "Failures and caveats"), list(section.troubles)],
    section.findings.length > 0 && html("h3", {}, "Findings"),
    section.findings.map((found) => [html("p", {}, found.source), list(found.text)]),
    html("h3", {}, "Predictions"),
    html("p", { class: "quiet" }, "After Sa-Couto et al., arXiv:2211.10322. Each number is a ratio within a seed."),
    tested.map(claimEntry),
    untested.length > 0 && html("details", {}, html("summary", {}, `${untested.length} not tested by this grid`), untested.map(claimEntry)),
    html("details", {}, html("summary", {}, "Settings of these cells, and provenance"), html("pre", {}, section.job), list(facts)),
  );
}

document.title = data.title;
fill(document.querySelector("main"), {}, [
  html("h1", {}, data.title),
  data.where.length > 0 && html("p", { class: "where" }, `Only the cells where ${data.where.join(" and ")}.`),
  data.together && html("section", {}, html("h2", {}, "All files"), new Explorer(data.together).node),
  data.sections.map(experimentSection),
]);
