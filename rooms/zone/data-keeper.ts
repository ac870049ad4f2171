/** What stands behind an actor's `data`, `setData` and `save`. */
export interface DataKeeper {
  readonly data: unknown;
  setData(json: unknown): void;
  save(): Promise<void>;
}

function refuse(): never {
  throw new TypeError("only players have saved data, and this is an NPC");
}

export const NO_DATA: DataKeeper = { data: undefined, setData: refuse, save: refuse };
