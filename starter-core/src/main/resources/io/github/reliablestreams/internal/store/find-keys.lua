-- Looks completed idempotency keys up, and may forget them. It follows key-table.lua.
-- ARGV: 'true' to forget them, if they are to be
-- Returns for each digest a sender's id, '' for a listener's key, or nil if the table doesn't have it.
local found = {}
for key = 1, keyCount do
  found[key] = findKey(key)
  if ARGV[1] == 'true' then
    for bucket = beforeBuckets + key, lastBucket, keyCount do call('HDEL', KEYS[bucket], digests[key]) end
  end
end
return found
