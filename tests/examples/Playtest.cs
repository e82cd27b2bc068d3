using System.Globalization;
using System.Threading;

class Playtest
{
    enum Mood { Calm, Alarmed }

    static void Main(string[] arguments)
    {
        Thread.CurrentThread.CurrentCulture = new CultureInfo("de-DE");
        double seconds = 1;
        var log = new AgentGauge.RunLog(arguments[0], "Build \"1.10\"", seed: 7, scenario: "Höhle", clock: () => seconds);
        log.Measure("distance", 0.1f, step: 1, agent: "страж", unit: "m");
        log.Measure("distance", 1234.5, step: 2, agent: "страж", unit: "m");
        log.Measure("distance", double.NegativeInfinity, step: 3, agent: "страж", unit: "m");
        log.Measure("caught", true);
        log.Measure("mood", Mood.Alarmed);
        log.Measure("coins", 1200000);
        log.Event(2, "страж", "message", ("to", new[] { "cook", "maid" }), ("text", "Halt!\nWho goes there? 🗡"));
        log.Event(32.5, "cook", "emotion", ("name", "fear"), ("value", 0.75m));
        seconds = 121;
        log.Dispose();
        log.Dispose();
        log.Measure("coins", 0);
    }
}
