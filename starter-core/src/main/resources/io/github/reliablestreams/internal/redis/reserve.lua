-- Reserves idempotency keys for the entries that are about to run. Reservations are fields of one hash, since a
-- command for each key would halve a listener's speed.
-- KEYS: stream, due, reservations, then one idempotency key for each entry: 500 at most, all different
-- ARGV: group, then each entry's id
-- Returns {position, result, holder} for each entry that may not run. The result is -1 for a duplicate, or else the
--       milliseconds to wait for the key's holder, another entry that is pending.
local KEYS, stream, group = KEYS, KEYS[1], ARGV[1]
ignoreMemoryLimit(stream, group)

-- An entry that waits to retry won't finish before it is due.
local function waitFor(holder)
  local due = call('ZSCORE', KEYS[2], holder)
  return 500 + (due and math.min(math.max(due - now(), 0), 30000) or 0)
end

-- If the group has vanished nothing is pending, and failing here would keep the reader from finding that out.
local function isPending(id)
  local reply = redis.pcall('XPENDING', stream, group, id, id, 1)
  if reply.err and not reply.err:find('NOGROUP') then return pending(stream, group, id) end
  return reply[1]
end

local ARGV, count = ARGV, #KEYS - 3
local done = call('EXISTS', unpack(KEYS, 4)) > 0 and call('MGET', unpack(KEYS, 4)) or {}
local holders = call('HMGET', KEYS[3], unpack(KEYS, 4))
local refused, reserved, size = {}, {}, 0
for i = 1, count do
  local id, holder = ARGV[i + 1], holders[i]
  if done[i] then
    refused[#refused + 1] = {i, -1, ''}
  elseif holder and holder ~= id and isPending(holder) then
    refused[#refused + 1] = {i, waitFor(holder), holder}
  else
    reserved[size + 1], reserved[size + 2], size = KEYS[i + 3], id, size + 2
  end
end

-- Redis keeps a small hash as a list, which is slow for hundreds of fields. One long value ends that for good.
if size > 64 then call('HSET', KEYS[3], '', string.rep('-', 1024)) end
if size > 0 then call('HSET', KEYS[3], unpack(reserved)) end
if size > 64 then call('HDEL', KEYS[3], '') end
return refused
