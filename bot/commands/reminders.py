"""The controls of reminders for others: their sender's, and their recipient's."""

from dawnpost.bot.routes import Call, Routes
from dawnpost.core.documents import Button, Document
from dawnpost.desk.jobs import reminders, schedules
from dawnpost.desk.panels import navigation
from dawnpost.desk.panels import reminders as panels

routes = Routes("reminders")


@routes.action("reminder.send")
async def send(call: Call) -> Document:
    return panels.receipt(call.desk, await reminders.send(call.desk, call.actor, call.number(0)))


@routes.action("reminders")
async def show(call: Call) -> Document:
    return await panels.panel(call.desk, call.actor, call.number(0, 0))


@routes.action("reminder.withdraw")
async def withdraw(call: Call) -> Document:
    await reminders.withdraw(call.desk, call.actor, call.number(0))
    return (await panels.panel(call.desk, call.actor)).with_notice(call.t("reminders.withdrawn"))


@routes.action("reminder.stop")
async def stop(call: Call) -> Document:
    job = await schedules.delete(
        call.desk, call.actor, (await schedules.reminder(call.desk, call.actor, call.text(0))).name
    )
    call.reply.take_over()
    mute = [Button(call.t.plain("reminders.do.mute"), "reminder.mute", (job.sender,))] if job.sender else []
    return Document.saying(call.t("reminders.stopped", job=job), *mute)


@routes.action("reminder.mute")
async def mute(call: Call) -> Document:
    await reminders.set_muted(call.desk, call.actor, sender := call.number(0), muted=True)
    call.reply.take_over()
    undo = Button(call.t.plain("reminders.do.unmute"), "reminder.unmute", (sender,))
    return Document.saying(call.t("reminders.muted", user=sender), undo)


@routes.action("reminder.unmute")
async def unmute(call: Call) -> Document:
    await reminders.set_muted(call.desk, call.actor, sender := call.number(0), muted=False)
    call.reply.take_over()
    return Document.saying(call.t("reminders.unmuted", user=sender), navigation.to(call.t, "jobs"))
