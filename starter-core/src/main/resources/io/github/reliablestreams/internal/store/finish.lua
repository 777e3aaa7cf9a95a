-- Marks idempotency keys as done, or releases them. It precedes the acknowledgement: if that fails, the entries come
-- back as duplicates.
-- KEYS: stream, reservations, then the idempotency keys that are done, then those to release
-- ARGV: group, time to live, how many keys are done, then the entry that holds each key to release
local KEYS, ttl, lastDone, redisCall = KEYS, ARGV[2], 2 + ARGV[3], redis.call
ignoreMemoryLimit(KEYS[1], ARGV[1])

running = 'SET'
for i = 3, lastDone do redisCall('SET', KEYS[i], '1', 'PX', ttl, 'GET') end
if lastDone > 2 then call('HDEL', KEYS[2], unpack(KEYS, 3, lastDone)) end

-- Another entry may have reserved the key by now, as when this call is sent again.
for i = lastDone + 1, #KEYS do
  if call('HGET', KEYS[2], KEYS[i]) == ARGV[3 + i - lastDone] then call('HDEL', KEYS[2], KEYS[i]) end
end
