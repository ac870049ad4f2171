import { expect, test } from "vitest";
import { audit } from "./ledger.js";

const trades = new Map(
  [
    { id: "one", sides: [{ owner: "ada" }, { owner: "bob" }] },
    { id: "two", sides: ["ada", "bob"].map((owner) => ({ owner, earlierTrade: "one" })) },
  ].map((trade) => [trade.id, trade]),
);

test.each([
  [[95, "two"], [105, "two"], ["one", "two"], []],
  [[90, "one"], [110, "one"], ["one"], []],
  [[90, "one"], [110, "one"], ["two"], ["1 confirmed trades were undone"]],
  [[95, "two"], [110, "one"], [], ["the total has changed by 5", "1 trades are stored for one side only"]],
])("purses %j and %j, with %j confirmed", (ada, bob, confirmed, faults) => {
  const purses = Object.entries({ ada, bob }).map(([owner, [coins, lastTrade]]) => [
    owner,
    { coins, lastTrade },
  ]);
  expect(audit(new Map(purses), trades, confirmed).faults).toEqual(faults);
});
