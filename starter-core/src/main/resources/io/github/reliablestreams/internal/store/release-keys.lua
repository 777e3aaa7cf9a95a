-- Ends reservations of idempotency keys. Another entry may have reserved a key by now, as when this call is sent again.
-- KEYS: reservations
-- ARGV: for each reservation, its digest and the entry that holds it
for i = 1, #ARGV, 2 do
  if call('HGET', KEYS[1], ARGV[i]) == ARGV[i + 1] then call('HDEL', KEYS[1], ARGV[i]) end
end
