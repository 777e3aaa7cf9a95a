-- Lists a group's pending entries in order, whoever owns them, each with its message's key. A group that was moved
-- back reads those past its position again, so they are left out.
-- KEYS: stream, due, crashes, reservations, the waiting letters' records
-- ARGV: group, the id to start after, most entries, the field that holds the key
-- Returns {the id up to which the group has read, {{id, key or ''}...}}. An entry that holds up no key is {id}.
local stream, group, position = KEYS[1], ARGV[1], '+'
for _, info in ipairs(call('XINFO', 'GROUPS', stream)) do
  info = named(info)
  if info.name == group then position = info['last-delivered-id'] end
end

local listed, bytesLeft = {}, MOST_BYTES
for i, entry in ipairs(call('XPENDING', stream, group, '(' .. ARGV[2], position, ARGV[3])) do
  listed[i] = {entry[1]}
  if not letsItsKeyGoOn(entry, KEYS[5]) then
    local body = call('XRANGE', stream, entry[1], entry[1])[1]
    local fields = body and body[2] or {}
    listed[i][2] = named(fields)[ARGV[4]] or ''
    bytesLeft = bytesLeft - sizeOf(fields)
  end
  if bytesLeft <= 0 then break end
end
return {position, listed}
