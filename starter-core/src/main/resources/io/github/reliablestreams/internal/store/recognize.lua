-- Tells a reader without a group whether this is still the stream that it has been reading.
-- KEYS: stream
-- ARGV: the id and the digest of what was the first entry, then ids that the reader has passed, newest first
-- Returns {} if the stream is empty or missing. Otherwise it returns {the first id, that entry's digest, the last id,
--       what became of the former first entry: 'same', 'gone' or 'different', the newest passed id that exists or ''}.
local stream, formerId, formerDigest = KEYS[1], ARGV[1], ARGV[2]

local function digest(entry)
  local samples = {}
  for i, part in ipairs(entry[2]) do samples[i] = #part .. ':' .. part:sub(1, 1024) end
  return redis.sha1hex(table.concat(samples))
end

local first = call('XRANGE', stream, '-', '+', 'COUNT', 1)[1]
if not first then return {} end
local last = call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]

local function find(id)
  return id == first[1] and first or id == last[1] and last or call('XRANGE', stream, id, id)[1]
end

local former, passed = find(formerId), ''
for i = 3, #ARGV do
  if find(ARGV[i]) then
    passed = ARGV[i]
    break
  end
end
local fate = not former and 'gone' or digest(former) == formerDigest and 'same' or 'different'
return {first[1], digest(first), last[1], fate, passed}
