-- Looks completed idempotency keys up, and may forget them. It follows key-table.lua.
-- KEYS 1: a scratch key, if they are to be forgotten
-- ARGV 1: 'true' to forget them
-- Returns for each digest a sender's id, '' for a listener's key, or nil if the table doesn't have it.
local found = {}
for key = 1, keyCount do
  found[key] = findKey(key)
  if ARGV[1] == 'true' then
    for bucket = beforeBuckets + key, lastBucket, keyCount do call('HDEL', KEYS[bucket], digests[key]) end
  end
end
-- WAIT vouches only for what precedes its own connection's last write, and a repeated call deletes nothing.
if ARGV[1] == 'true' then call('SET', KEYS[1], '', 'PX', 1000) end
return found
