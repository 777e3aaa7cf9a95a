-- Acknowledges entries and, in the same step, marks or releases their idempotency keys.
-- KEYS: stream, crashes, reservations, then the idempotency keys that are done, then those of dead letters
-- ARGV: group, time to live, how many keys are done, then the ids, 1,000 at most
local KEYS, stream, group, ttl = KEYS, KEYS[1], ARGV[1], ARGV[2]
ignoreMemoryLimit(stream, group)

local lastDone, redisCall = 3 + ARGV[3], redis.call
running = 'SET'
for i = 4, lastDone do redisCall('SET', KEYS[i], '1', 'PX', ttl) end
if lastDone > 3 then call('HDEL', KEYS[3], unpack(KEYS, 4, lastDone)) end

-- When this call is sent again, another entry may have reserved a key that the first call released.
if #KEYS > lastDone then
  local ours = {}
  for i = 4, #ARGV do ours[ARGV[i]] = true end
  for i = lastDone + 1, #KEYS do
    if ours[call('HGET', KEYS[3], KEYS[i])] then call('HDEL', KEYS[3], KEYS[i]) end
  end
end

if call('EXISTS', KEYS[2]) == 1 then call('HDEL', KEYS[2], unpack(ARGV, 4)) end
return call('XACK', stream, group, unpack(ARGV, 4))
