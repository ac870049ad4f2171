import { DELETER } from "../../rooms/players/removal.js";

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

export const SaveOutcome = { Refused: 0, Applied: 1, LacksData: 2 } as const;

/**
 * Takes five values for each key. A version without data stands for unchanged data, which a Redis that has
 * gone back to an older copy may lack. A write from before a reconnection may arrive after a later one.
 */
export const SAVE_SCRIPT = `
  local outcomes = {}
  for index, key in ipairs(KEYS) do
    local holder, nextHolder, record, version, data = unpack(ARGV, index * 5 - 4, index * 5)
    local stored = redis.call("HMGET", key, "holder", "dataVersion")
    if stored[1] ~= holder or (version ~= "" and stored[2] and stored[2] > version) then
      outcomes[index] = ${SaveOutcome.Refused}
    elseif data == "" and version ~= "" and stored[2] ~= version then
      outcomes[index] = ${SaveOutcome.LacksData}
    else
      redis.call("HSET", key, "holder", nextHolder, "record", record)
      if data ~= "" then redis.call("HSET", key, "data", data, "dataVersion", version) end
      outcomes[index] = ${SaveOutcome.Applied}
    end
  end
  return outcomes`;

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

/** The holder stays for a while. A process that was frozen would take a missing player for lost, and write them again. */
export const DELETE_SCRIPT = `
  if redis.call("HGET", KEYS[1], "holder") ~= ARGV[1] then return 0 end
  redis.call("HDEL", KEYS[1], "record", "data", "dataVersion")
  redis.call("EXPIRE", KEYS[1], ARGV[2])
  return 1`;

export const EXPIRE_SCRIPT = `
  local count = 0
  for _, key in ipairs(KEYS) do
    local savedAtMs = string.match(redis.call("HGET", key, "record") or "", '"savedAtMs":(%d+)')
    if savedAtMs and tonumber(savedAtMs) < tonumber(ARGV[1]) then count = count + redis.call("DEL", key) end
  end
  return count`;
