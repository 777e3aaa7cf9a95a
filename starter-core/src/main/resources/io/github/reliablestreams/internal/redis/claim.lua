-- Takes parked entries that are due, or one suspect, which it marks as started alone.
-- KEYS: stream, due, crashes, reservations (unused), the waiting letters' records
-- ARGV: group, consumer, parking consumer, most entries, bytes to stop at, 'suspect' or 'due',
--       then, for an ordered listener, the ids whose turn has come
-- Returns {schedule, {{id, deliveries, crash record or '', fields}...}, ids of deleted entries,
--       {{id, milliseconds until it is worth asking again, or -1 for a suspect}...}}.
--       It looks at no more ids once it has the most entries. One that it looked at and doesn't list is finished.
local stream, due, crashes = KEYS[1], KEYS[2], KEYS[3]
local group, consumer, parking, bytesLeft = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[5])
local alone, time = ARGV[6] == 'suspect', now()

local SUSPECT, WHILE_HELD, WHILE_ITS_LETTER_WAITS = -1, 100, 60000
local claimed, lost, refused = {}, {}, {}

local function claim(id, entry)
  if not entry then return call('HDEL', crashes, id) end
  if entry[2] ~= parking then return end

  local body = call('XCLAIM', stream, group, consumer, 0, id)[1]
  if not body then
    call('XACK', stream, group, id)
    lost[#lost + 1] = id
    return call('HDEL', crashes, id)
  end
  if alone then call('HSET', crashes, id, 'alone') end
  claimed[#claimed + 1] = {id, entry[4] + 1, call('HGET', crashes, id) or '', body[2]}
  bytesLeft = bytesLeft - sizeOf(body[2])
end

-- Returns nil for an entry that may be claimed now.
local function waitFor(id, owner)
  if owner == WAITING_LETTERS then return WHILE_ITS_LETTER_WAITS end
  if owner ~= parking then return WHILE_HELD end
  local dueAt = tonumber(call('ZSCORE', due, id) or 0)
  if dueAt == SUSPECT and alone then return nil end
  if dueAt == SUSPECT then return SUSPECT end
  if dueAt > time or bytesLeft <= 0 or alone then return math.max(dueAt - time, 0) end
end

if ARGV[7] then
  for i = 7, #ARGV do
    local entry = pending(stream, group, ARGV[i])
    if entry and letsItsKeyGoOn(entry, KEYS[5]) then entry = nil end
    local wait = entry and waitFor(ARGV[i], entry[2])
    if wait then
      refused[#refused + 1] = {ARGV[i], wait}
    else
      claim(ARGV[i], entry)
      call('ZREM', due, ARGV[i])
    end
    if #claimed == tonumber(ARGV[4]) then break end
  end
else
  local from, to = alone and SUSPECT or 0, alone and SUSPECT or time
  for _, id in ipairs(call('ZRANGEBYSCORE', due, from, to, 'LIMIT', 0, ARGV[4])) do
    claim(id, pending(stream, group, id))
    call('ZREM', due, id)
    if bytesLeft <= 0 then break end
  end
end
return {schedule(due), claimed, lost, refused}
