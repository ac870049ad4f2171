import type { Player } from "../../client/index.js";
import type { Controls } from "../input/controls.js";
import { byId } from "./dom.js";

/** The Sprint and Dash buttons. */
export function watchAbilityButtons(controls: Controls): void {
  onPress(byId("sprint"), () => controls.toggleSprint());
  onPress(byId("dash"), () => controls.dash());
}

/** Each button shows only where the game allows it. */
export function showAbilities({ maxPace, pace, dashReadyInMs }: Player): void {
  const [sprint, dash] = [byId("sprint"), byId("dash")];
  sprint.hidden = maxPace <= 1;
  sprint.setAttribute("aria-pressed", String(pace > 1));
  dash.hidden = dashReadyInMs === undefined;
  dash.setAttribute("aria-disabled", String(dashReadyInMs !== 0));
}

/** A second finger makes no click while the first one steers. A click with no count comes from the keyboard. */
function onPress(button: HTMLElement, act: () => void): void {
  button.addEventListener("pointerdown", (event) => {
    if (event.button === 0) act();
  });
  button.addEventListener("click", ({ detail }) => {
    if (detail === 0) act();
  });
}
