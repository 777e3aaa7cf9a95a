-- One step of reading entries up to a bound in bytes, which COUNT can't give. It follows walk.lua.
-- ARGV from 4: how many more entries, and how many more bytes, are wanted
-- Returns {{{id, fields}...}, 1 if there is an entry beyond those bounds, the id to go on after or '' at the end}.
local most, bytesLeft, entries, beyond = tonumber(ARGV[4]), tonumber(ARGV[5]), {}, false
local step = walk(function(id, fields)
  beyond = #entries == most or bytesLeft <= 0
  if not beyond then entries[#entries + 1], bytesLeft = {id, fields}, bytesLeft - sizeOf(fields) end
  return beyond
end)
return {entries, beyond and 1 or 0, step[2]}
