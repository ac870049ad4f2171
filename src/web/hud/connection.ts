import type { Status } from "../../client/index.js";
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
  unreachable: "The server cannot be reached",
};

export function showStatus(status: Status | "joining"): void {
  const badge = byId("status");
  badge.dataset.status = status;
  setText(badge, STATUS_TEXTS[status]);
}

export function showAbsence({ cause, message }: Absence): void {
  setText(byId("away-title"), ABSENCE_TITLES[cause]);
  setText(byId("away-reason"), message);
  byId<HTMLDialogElement>("away").showModal();
}

/** Joins, and sets up the ways to join again: under another name, after an absence, or as someone new. */
export function enterWorld(session: Session): void {
  const { guest } = session;
  const dialog = byId<HTMLDialogElement>("away");
  const name = byId<HTMLInputElement>("name");
  const awayName = byId<HTMLInputElement>("away-name");
  const joinAs = (wanted: string): void => {
    guest.rename(wanted);
    name.value = guest.name;
    awayName.value = guest.name;
    dialog.close();
    void session.join();
  };

  byId("rename").addEventListener("submit", (event) => {
    event.preventDefault();
    if (!name.value.trim() || name.value.trim() === guest.name) {
      name.select();
      return;
    }
    name.blur();
    joinAs(name.value);
  });
  byId("away-form").addEventListener("submit", (event) => {
    event.preventDefault();
    joinAs(awayName.value);
  });
  byId("away-anew").addEventListener("click", () => {
    guest.startAnew();
    joinAs(awayName.value);
  });
  // It holds the only way back in.
  dialog.addEventListener("cancel", (event) => event.preventDefault());

  // Leaving spares the others a figure that stands there for the whole grace period.
  addEventListener("pagehide", () => void session.leave());
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted) joinAs(guest.name);
  });
  joinAs(guest.name);
}
