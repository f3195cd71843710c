// The address holds the whole view, as in #line-12&search=cat&order=Longest, so that a reload, Back
// and a link all show the same sentences. What comes before the first & is the place to scroll to.

const MENUS = ["order", "system", "metric"];
const boxes = [...byId("shown").elements];

/** Of that place, in the present view. Controls at their defaults are left out. */
function address(place) {
  const view = new URLSearchParams();
  if (byId("search").value) view.set("search", byId("search").value);
  for (const menu of MENUS) if (byId(menu).selectedIndex > 0) view.set(menu, byId(menu).value);
  boxes.forEach((box, system) => box.checked || view.append("hide", system + 1));
  if (first && !place.startsWith("line-")) view.set("page", first / PAGE + 1);
  return `#${place}&${view}`.replace(/&$/, "");
}

function linkSections() {
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("href", address(link.hash.slice(1).split("&")[0]));
  }
}

/** After a change of the controls or the page. It makes no new step for Back. */
function showFrom(start) {
  draw(start);
  linkSections();
  history.replaceState(null, "", address("sentences"));
}

function setControls(view) {
  byId("search").value = view.get("search") ?? "";
  for (const menu of MENUS) {
    const values = [...byId(menu).options].map((option) => option.value);
    byId(menu).selectedIndex = Math.max(0, values.indexOf(view.get(menu)));
  }
  boxes.forEach((box, system) => (box.checked = !view.getAll("hide").includes(`${system + 1}`)));
}

function followAddress() {
  const [place, ...fields] = location.hash.slice(1).split("&"), view = new URLSearchParams(fields.join("&"));
  const line = Number(/^line-(\d+)$/.exec(place)?.[1]) - 1;
  setControls(view);
  list();
  if (line in lines) {
    openLine(line);
  } else {
    const start = (parseInt(view.get("page")) - 1) * PAGE;
    draw(start in listed ? start : 0);
    if (place) byId(place)?.scrollIntoView();
  }
  linkSections();
}

function openLine(line) {
  if (!listed.includes(line)) { // only in an address that was edited
    byId("search").value = "";
    list();
  }
  const place = listed.indexOf(line);
  draw(place - (place % PAGE));
  const found = byId("list").children[place % PAGE];
  found.querySelector("button")?.click();
  found.focus({ preventScroll: true });
  found.scrollIntoView();
}

function turn(pages) {
  showFrom(first + pages * PAGE);
  byId("list").firstChild.focus({ preventScroll: true });
  byId("sentences").scrollIntoView();
}

byId("order").append(...ORDERS.map(([title]) => element("option", {}, title)));
byId("controls").oninput = byId("shown").oninput = () => {
  list();
  showFrom(0);
};
byId("previous").onclick = () => turn(-1);
byId("next").onclick = () => turn(1);
// Unlike hashchange, this also comes when a link leads to the address that is shown already.
addEventListener("popstate", followAddress);
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    byId("search").focus();
  }
});
followAddress();
