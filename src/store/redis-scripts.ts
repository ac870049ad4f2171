import { DELETER } from "../../rooms/players/removal.js";
import { Outcome } from "./paged-writes.js";

// A player is a hash: `holder`, `record` as JSON, and the game's `data` with its `dataVersion`. The last two
// are fields of their own, so that a step does not send the data again.

export const FIELDS = ["holder", "record", "data", "dataVersion"] as const;

/** Each format has only added fields, so the migration is this one atomic step. Returns the format afterwards. */
export const MIGRATE_SCRIPT = `
  local format = redis.call("GET", KEYS[1])
  if not format or format == "1" or format == "2" then redis.call("SET", KEYS[1], ARGV[1]) end
  return redis.call("GET", KEYS[1])`;

export const CLAIM_SCRIPT = `
  local before = redis.call("HMGET", KEYS[1], "${FIELDS.join('", "')}")
  local held = before[1] and before[1] ~= ""
  if not (ARGV[2] and held and before[1] ~= ARGV[2]) then
    redis.call("HSET", KEYS[1], "holder", ARGV[1])
    redis.call("PERSIST", KEYS[1])
  end
  return before`;

/** Far longer than it takes to confirm a write. */
const RECEIPT_SECONDS = 30;

/**
 * Takes six values for each key, and may take a receipt as one more key. A version without data stands for unchanged
 * data. A write from before a reconnection may arrive after a later one.
 */
export const SAVE_SCRIPT = `
  local count, outcomes, applied = #ARGV / 6, {}, false
  for index = 1, count do
    local group, holder, _, _, version, data = unpack(ARGV, index * 6 - 5, index * 6)
    local stored = redis.call("HMGET", KEYS[index], "holder", "dataVersion")
    local outcome = ${Outcome.Applied}
    if stored[1] ~= holder or (version ~= "" and stored[2] and stored[2] > version) then
      outcome = ${Outcome.Refused}
    elseif data == "" and version ~= "" and stored[2] ~= version then
      outcome = ${Outcome.LacksData}
    end
    outcomes[tonumber(group)] = math.max(outcomes[tonumber(group)] or outcome, outcome)
  end
  for index = 1, count do
    local group, _, nextHolder, record, version, data = unpack(ARGV, index * 6 - 5, index * 6)
    if outcomes[tonumber(group)] == ${Outcome.Applied} then
      redis.call("HSET", KEYS[index], "holder", nextHolder, "record", record)
      if data ~= "" then redis.call("HSET", KEYS[index], "data", data, "dataVersion", version) end
      applied = true
    end
  end
  if applied and KEYS[count + 1] then redis.call("SET", KEYS[count + 1], "", "EX", ${RECEIPT_SECONDS}) end
  return outcomes`;

/** Takes three values for each key. */
export const INSERT_SCRIPT = `
  for index, key in ipairs(KEYS) do
    local record, version, data = unpack(ARGV, index * 3 - 2, index * 3)
    redis.call("DEL", key)
    redis.call("HSET", key, "record", record)
    if data ~= "" then redis.call("HSET", key, "data", data, "dataVersion", version) end
  end`;

/** Gives the fields of the first keys, until their data is as long as its one value says. */
export const LIST_SCRIPT = `
  local rows, length = {}, 0
  for index, key in ipairs(KEYS) do
    rows[index] = redis.call("HMGET", key, "${FIELDS.join('", "')}")
    length = length + #(rows[index][3] or "")
    if length >= tonumber(ARGV[1]) then break end
  end
  return rows`;

/** Takes four values for each key. It orders records as `isOlder` does. */
export const RESTORE_SCRIPT = `
  local function savedAtMs(record) return record and cjson.decode(record).savedAtMs or 0 end
  for index, key in ipairs(KEYS) do
    local holder, record, version, data = unpack(ARGV, index * 4 - 3, index * 4)
    local stored = redis.call("HMGET", key, "holder", "record", "dataVersion")
    local storedHolder, storedVersion = stored[1] or "", stored[3] or ""
    local lead = savedAtMs(record) - savedAtMs(stored[2])
    if version ~= "" and storedVersion ~= "" and version ~= storedVersion then
      lead = version > storedVersion and 1 or -1
    end
    if lead > 0 and not string.find(storedHolder, "^${DELETER}/") then
      redis.call("HSET", key, "holder", holder, "record", record)
      if data ~= "" then redis.call("HSET", key, "data", data, "dataVersion", version) end
    elseif lead == 0 and storedHolder == "" then
      redis.call("HSET", key, "holder", holder)
    end
  end`;

/** The second key is a receipt. The holder stays for as many seconds as the second value says. */
export const DELETE_SCRIPT = `
  if redis.call("HGET", KEYS[1], "holder") ~= ARGV[1] then return 0 end
  redis.call("HDEL", KEYS[1], "record", "data", "dataVersion")
  redis.call("EXPIRE", KEYS[1], ARGV[2])
  redis.call("SET", KEYS[2], "", "EX", ${RECEIPT_SECONDS})
  return 1`;

export const EXPIRE_SCRIPT = `
  local count = 0
  for _, key in ipairs(KEYS) do
    local savedAtMs = string.match(redis.call("HGET", key, "record") or "", '"savedAtMs":(%d+)')
    if savedAtMs and tonumber(savedAtMs) < tonumber(ARGV[1]) then count = count + redis.call("DEL", key) end
  end
  return count`;
