-- Appends delayed messages that are due by the server's clock, in one bounded step. It follows delayed.lua, which has
-- the keys.
-- ARGV: the least time to take for the present
-- Returns {milliseconds until the next is due or -1, how many are left, how many were due but had been deleted,
--       1 if some are due that have to be transferred}.
local time, lost = math.max(now(), ARGV[1] + 0), 0
local due, toTransfer = firstDue()

if not due then
  deleteEmptyKeys()
elseif due <= time then
  -- Nothing rolls back, so find out first that these are allowed. It also gets the script past a memory limit.
  removeDelayed('0-1')

  local bytesLeft, hasScheduleIds = MOST_BYTES, call('EXISTS', scheduleIds) == 1
  for _, ticket in ipairs(call('ZRANGEBYSCORE', dueTimes, '-inf', time, 'LIMIT', 0, MOST_ENTRIES)) do
    if hasScheduleIds then forgetScheduleId(ticket) end
    local entry = call('XRANGE', delayedEntries, ticket, ticket)[1]
    if entry then
      call('XADD', stream, '*', unpack(entry[2]))
      bytesLeft = bytesLeft - sizeOf(entry[2])
    end
    lost = lost + 1 - removeDelayed(ticket)
    if bytesLeft <= 0 then break end
  end
  deleteEmptyKeys()
  due, toTransfer = firstDue()
end

-- An instance that knows no schedule ids leaves the id behind when it appends a message.
local left = call('ZCARD', dueTimes)
if call('HLEN', scheduleIds) > 2 * left then
  for _, field in ipairs(call('HRANDFIELD', scheduleIds, 100)) do
    if field:sub(1, 1) ~= ':' and not call('ZSCORE', dueTimes, field) then forgetScheduleId(field) end
  end
end
return {due and math.max(due - time, 0) or -1, left, lost, toTransfer and toTransfer <= time and 1 or 0}
