-- Appends delayed messages that are due by the server's clock, in one bounded step. It follows delayed.lua, which has
-- the keys.
-- ARGV: the least time to take for the present
-- Returns {milliseconds until the next is due or -1, how many are left, how many were due but had been deleted,
--       1 if some are due that have to move}.
local time, lost = math.max(now(), ARGV[1] + 0), 0
local due, toMove = firstDue()

if not due then
  deleteEmptyKeys()
elseif due <= time then
  -- Nothing rolls back, so find out first that these are allowed. It also gets the move past a memory limit.
  removeDelayed('0-1')

  local bytesLeft, hasScheduleIds = 4e6, call('EXISTS', scheduleIds) == 1
  for _, ticket in ipairs(call('ZRANGEBYSCORE', dueTimes, '-inf', time, 'LIMIT', 0, 500)) do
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
  due, toMove = firstDue()
end
return {due and math.max(due - time, 0) or -1, call('ZCARD', dueTimes), lost, toMove and toMove <= time and 1 or 0}
