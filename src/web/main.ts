import { connect } from "../client/index.js";

void connect({ url: location.origin }).then((player) => {
  document.body.textContent = player.map.name;
});
