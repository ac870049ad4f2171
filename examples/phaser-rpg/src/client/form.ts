import { tidy } from "../rules.js";
import { element, write } from "./hud.js";

/** With a hero's name, this is where `localStorage` has their guest key. */
export const HERO = "hero:";

const knownHeroes = () =>
  Object.keys(localStorage)
    .flatMap((key) => (key.startsWith(HERO) ? key.slice(HERO.length) : []))
    .sort();

/** One hero for each name, however it is typed, so that two tabs can be two players. */
export function heroNamed(typed: string): string {
  if (knownHeroes().includes(typed)) return typed;
  return knownHeroes().find((name) => tidy(name).toLowerCase() === tidy(typed).toLowerCase()) ?? tidy(typed);
}

/** The form puts its fields in the address, and leaves the rest of it as it is. */
export function showForm(problem: string): void {
  const form = element<HTMLFormElement>("join");
  const query = new URLSearchParams(location.search);
  const inputs = [...form.querySelectorAll("input")];
  const submit = () => {
    for (const { name, value } of inputs) query.set(name, value);
    location.search = String(query);
    return false;
  };
  const buttonFor = (hero: string) => {
    const onclick = () => {
      inputs[0].value = hero;
      return submit();
    };
    return Object.assign(document.createElement("button"), { textContent: `Play as ${hero}`, onclick });
  };
  for (const input of inputs) input.value = query.get(input.name) ?? "";
  form.onsubmit = submit;
  element("heroes").replaceChildren(...knownHeroes().map(buttonFor));
  write("problem", problem);
  for (const id of ["game", "hud"]) element(id).hidden = true;
  form.hidden = false;
}
