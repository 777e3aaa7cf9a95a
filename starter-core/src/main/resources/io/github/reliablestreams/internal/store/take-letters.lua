-- Takes waiting dead letters to write. Their owner stays, and their idle time keeps other instances off them.
-- KEYS: stream, due, crashes, reservations, the waiting letters' records
-- ARGV: group, the idle time from which a letter may be taken, the id to start after, most letters
-- Returns {{{id, deliveries, fields, record or nil, stack trace}...}, ids of deleted entries}.
local stream, records, group = KEYS[1], KEYS[5], ARGV[1]

local taken, lost, bytesLeft = {}, {}, MOST_BYTES
for _, entry in ipairs(call('XPENDING', stream, group, 'IDLE', ARGV[2], '(' .. ARGV[3], '+', ARGV[4], WAITING_LETTERS)) do
  local id = entry[1]
  local body = call('XCLAIM', stream, group, WAITING_LETTERS, 0, id, 'RETRYCOUNT', entry[4])[1]
  if body then
    local trace, record = (call('HGET', records, id) or ''):match('^(%x+) (.*)')
    taken[#taken + 1] = {id, entry[4], body[2], record or false, trace and call('HGET', records, trace) or ''}
    bytesLeft = bytesLeft - sizeOf(body[2])
  else
    call('XACK', stream, group, id)
    call('HDEL', records, id)
    lost[#lost + 1] = id
  end
  if bytesLeft <= 0 then break end
end
return {taken, lost}
