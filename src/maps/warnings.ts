/** Records a warning about a part of the map. */
export type Warn = (at: string | undefined, text: string) => void;
