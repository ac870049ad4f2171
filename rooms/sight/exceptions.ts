import type { Feed, News } from "./aoi.js";
import type { Member } from "./member.js";

// What a client has follows from where it looks from, with few exceptions: itself, its viewpoint, and those whom either watches.

/** How one viewer's news differs from its feed's. */
export interface OwnNews<M> extends News<M> {
  /** Those of whom the feed says the wrong thing to this viewer. */
  readonly overruled: Set<M>;
}

export function hasExceptions(viewer: Member): boolean {
  return (
    viewer.exceptions !== undefined ||
    viewer.watches !== undefined ||
    viewer.hidden ||
    viewer.viewpoint !== viewer
  );
}

/** Those whom the viewer has wherever they are, hidden or not. */
export function alwaysSeenBy<M extends Member>(viewer: M): Set<M> {
  const seen = new Set([viewer, viewer.viewpoint]);
  for (const one of [...seen])
    for (const [target, watch] of one.watches ?? []) if (watch.now) seen.add(target);
  return seen;
}

/** While a patch is built, once for each viewer that `hasExceptions`. */
export function takeOwnNews<M extends Member>(viewer: M, feed: Feed<M>): OwnNews<M> {
  const news: OwnNews<M> = { left: [], entered: [], updated: [], overruled: new Set() };
  const before = viewer.exceptions;
  const always = alwaysSeenBy(viewer);
  viewer.exceptions = undefined;
  for (const other of before ? new Set([...always, ...before]) : always) {
    const [feedHad, feedHas] = [feed.had(other), feed.has(other)];
    const had = feedHad || before?.has(other) === true;
    const has = feedHas || (other.block !== null && always.has(other));
    if (has && !feedHas) noteException(viewer, other);
    if (had === feedHad && has === feedHas) continue;
    if (feedHad || feedHas) news.overruled.add(other);
    if (had !== has) (has ? news.entered : news.left).push(other);
    else if (other.changed) news.updated.push(other);
  }
  return news;
}

/** For a viewer whose client has what it `had`, and is now to have the feed's members and its exceptions. */
export function takeNewsFromScratch<M extends Member>(viewer: M, feed: Feed<M>): News<M> {
  const had = viewer.had as Set<M>;
  const has = new Set(feed.members());
  viewer.had = viewer.exceptions = undefined;
  for (const other of alwaysSeenBy(viewer)) {
    if (other.block === null || has.has(other)) continue;
    has.add(other);
    noteException(viewer, other);
  }
  return {
    left: [...had].filter((other) => !has.has(other)),
    entered: [...has].filter((other) => !had.has(other)),
    updated: [...has].filter((other) => had.has(other) && other.changed),
  };
}

export function mergeNews<M>(feed: News<M>, own: OwnNews<M>): News<M> {
  const merge = (list: keyof News<M>): M[] =>
    feed[list].filter((other) => !own.overruled.has(other)).concat(own[list]);
  return { left: merge("left"), entered: merge("entered"), updated: merge("updated") };
}

function noteException<M extends Member>(viewer: M, other: M): void {
  viewer.exceptions ??= new Set();
  viewer.exceptions.add(other);
}
