export interface Release {
  readonly version: string;
  readonly commit: string;
}

/** Every release whose clients and games have to keep working. Add each new one. */
export const RELEASES: readonly Release[] = [
  { version: "0.1.0", commit: "5ac4fc2994e84a8276fb3706fb1f519f7564b9ed" },
];
