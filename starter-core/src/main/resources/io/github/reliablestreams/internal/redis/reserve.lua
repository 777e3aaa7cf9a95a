-- Points idempotency keys at the entries that are about to run.
-- KEYS: stream, then one idempotency key for each entry
-- ARGV: group, time to live, then each entry's id
-- Returns for each entry: 0 run it, 1 wait for another entry that is still pending, 2 a duplicate.
local stream, group, ttl = KEYS[1], ARGV[1], ARGV[2]
ignoreMemoryLimit(stream, group)

local results = {}
for i = 2, #KEYS do
  local id, holder = ARGV[i + 1], call('GET', KEYS[i])
  if holder == 'done' then
    results[i - 1] = 2
  elseif holder and holder ~= id and pending(stream, group, holder) then
    results[i - 1] = 1
  else
    call('SET', KEYS[i], id, 'PX', ttl)
    results[i - 1] = 0
  end
end
return results
