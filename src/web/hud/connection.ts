import { holds } from "../../../shared/pathfinding/avoid.js";
import { cellOf, type Status } from "../../client/index.js";
import { dropFromAddress } from "../guest.js";
import type { Absence, Session } from "../session.js";
import { byId, setText } from "./dom.js";

const STATUS_TEXTS: Readonly<Record<Status | "joining", string>> = {
  joining: "Joining",
  connected: "Connected",
  reconnecting: "Reconnecting",
  travelling: "Travelling",
  closed: "Offline",
};
const ABSENCE_TITLES: Readonly<Record<Absence["cause"], string>> = {
  replaced: "You are playing somewhere else",
  kicked: "The server removed you",
  lost: "Disconnected",
  refused: "The server refused to let you in",
  noSuchMap: "That map is not here",
  otherVersion: "The server has changed",
};

export function showStatus(status: Status | "joining"): void {
  const badge = byId("status");
  badge.dataset.status = status;
  setText(badge, STATUS_TEXTS[status]);
  byId("outage").hidden = status !== "reconnecting";
}

export function showAbsence({ cause, message }: Absence): void {
  const dialog = byId<HTMLDialogElement>("away");
  setText(byId("away-title"), ABSENCE_TITLES[cause]);
  setText(byId("away-reason"), message);
  byId<HTMLInputElement>("away-name").value = byId<HTMLInputElement>("name").value;
  dialog.dataset.cause = cause;
  dialog.showModal();
}

/** Says why nothing happens, while the player stands on a portal to a map that is not served. */
export function showDeadPortal({ player, facts }: Session): void {
  const portal = player?.map.portals.find(
    (portal) => holds(portal, cellOf(player.position)) && facts.missingMaps.includes(portal.map),
  );
  setText(
    byId("dead-portal"),
    portal ? `This portal leads to “${portal.map}”, a map that is not served.` : "",
  );
}

/** Joins, and sets up renaming and the ways back in after an absence. */
export function enterWorld(session: Session): void {
  const dialog = byId<HTMLDialogElement>("away");
  const name = byId<HTMLInputElement>("name");
  const awayName = byId<HTMLInputElement>("away-name");

  /** False if the box holds no fit name, and then it says why. */
  const takeName = (box: HTMLInputElement): boolean => {
    const fault = session.rename(box.value.trim());
    showFault(box, fault);
    if (!fault) name.value = session.guest.name;
    return !fault;
  };
  const join = (): void => {
    dialog.close();
    // The server has the page that goes with it.
    if (dialog.dataset.cause === "otherVersion") location.reload();
    else void session.join();
  };

  for (const box of [name, awayName]) box.addEventListener("input", () => showFault(box, undefined));
  const form = byId("rename");
  // The box shows the player's name, unless another is being typed. Switching windows keeps the focus in it.
  form.addEventListener("focusout", ({ relatedTarget }) => {
    if (form.contains(relatedTarget as Node | null) || form.contains(document.activeElement)) return;
    name.value = session.guest.name;
    showFault(name, undefined);
  });
  // Safari gives a button no focus, so pressing it would count as leaving the form.
  form.querySelector("button")?.addEventListener("mousedown", (event) => event.preventDefault());
  name.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") name.blur();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    name.focus();
    if (name.value.trim() === session.guest.name) name.select();
    else if (takeName(name)) name.blur();
  });
  byId("away-form").addEventListener("submit", (event) => {
    event.preventDefault();
    if (takeName(awayName)) join();
  });
  byId("away-anew").addEventListener("click", async () => {
    if (!takeName(awayName)) return;
    session.guest = await session.guest.startAnew();
    join();
  });
  byId("away-entry").addEventListener("click", () => {
    dropFromAddress("map");
    location.reload();
  });
  // It holds the only way back in.
  dialog.addEventListener("cancel", (event) => event.preventDefault());

  // Leaving spares the others a figure that stands there for the whole grace period.
  addEventListener("pagehide", () => void session.leave());
  addEventListener("pageshow", ({ persisted }) => {
    // Another tab may have taken the guest since this page let go of it.
    if (persisted) location.reload();
  });
  name.value = session.guest.name;
  join();
}

function showFault(box: HTMLInputElement, fault: string | undefined): void {
  box.setAttribute("aria-invalid", String(fault !== undefined));
  setText(byId(`${box.id}-fault`), fault ?? "");
}
