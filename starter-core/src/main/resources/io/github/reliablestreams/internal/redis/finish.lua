-- Closes the records of entries that are about to be acknowledged. If that then fails, they come back as duplicates.
-- KEYS: stream, crashes, reservations, then the idempotency keys that are done, then those of dead letters
-- ARGV: group, time to live, how many keys are done, then the ids of dead letters and of entries with a crash record
local KEYS, ttl, lastDone, redisCall = KEYS, ARGV[2], 3 + ARGV[3], redis.call
ignoreMemoryLimit(KEYS[1], ARGV[1])

running = 'SET'
for i = 4, lastDone do redisCall('SET', KEYS[i], '1', 'PX', ttl, 'GET') end
if lastDone > 3 then call('HDEL', KEYS[3], unpack(KEYS, 4, lastDone)) end

-- When this call is sent again, another entry may have reserved a key that the first call released.
local ours = {}
for i = 4, #ARGV do ours[ARGV[i]] = true end
for i = lastDone + 1, #KEYS do
  if ours[call('HGET', KEYS[3], KEYS[i])] then call('HDEL', KEYS[3], KEYS[i]) end
end

return ARGV[4] and call('HDEL', KEYS[2], unpack(ARGV, 4))
