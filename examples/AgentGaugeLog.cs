// Writes one run's measurements and events as JSON Lines, for `agentgauge import`.
// Copy this file into a Unity or Godot project; it needs nothing else.
//
//     var log = new AgentGauge.RunLog(folder, "Build 12", seed: 3, clock: () => seconds);
//     log.Measure("distance", 12.5f, step: frame, agent: "north guard", unit: "m");
//     log.Event(seconds, "north guard", "message", ("to", "south guard"), ("text", "Footsteps."));
//     log.Dispose();
//
// For `folder`, take Application.persistentDataPath in Unity, or OS.GetUserDataDir() in Godot.

using System;
using System.Collections;
using System.Globalization;
using System.IO;
using System.Text;

namespace AgentGauge
{
    /// <summary>One run's log. Any thread may write to it.</summary>
    public sealed class RunLog : IDisposable
    {
        // With the player's own culture, half of Europe would write 12.5 as 12,5.
        static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

        readonly object gate = new object();
        readonly string stem;
        readonly string labels;
        readonly Func<double> clock;
        StreamWriter measurements;
        StreamWriter events;
        bool disposed;

        /// <param name="variant">The build or configuration that is being run.</param>
        /// <param name="seed">Runs of two variants with the same seed are compared with each other.</param>
        /// <param name="scenario">The level or map, if runs differ in that.</param>
        /// <param name="clock">The seconds of play, as events are timed. It is read now and by Dispose, to log
        /// the run's start and end: rates need its length, and a game need not keep to the time of day.</param>
        public RunLog(string folder, string variant, long? seed = null, string scenario = null,
            Func<double> clock = null)
        {
            Directory.CreateDirectory(folder);
            string run = DateTime.UtcNow.ToString("yyyyMMdd-HHmmss", Invariant)
                + "-" + Guid.NewGuid().ToString("N").Substring(0, 6);
            stem = Path.Combine(folder, run);
            labels = "{\"variant\":" + Json(variant) + Field("run", run) + Field("scenario", scenario) + Field("seed", seed);
            this.clock = clock;
            if (clock != null) Event(clock(), null, "start");
        }

        /// <summary>Record a number, a bool, or a category as a string or an enum.</summary>
        public void Measure(string metric, object value, long? step = null, string agent = null, string unit = null)
        {
            if (value == null) return;
            string line = labels + Field("metric", metric) + Field("value", value)
                + Field("step", step) + Field("agent", agent) + Field("unit", unit);
            Write(ref measurements, ".measurements.jsonl", line);
        }

        /// <summary>Record what an agent said or did, at a time in seconds of play.</summary>
        public void Event(double time, string agent, string kind, params (string name, object value)[] fields)
        {
            string line = labels + Field("time", time) + Field("agent", agent ?? "") + Field("kind", kind);
            foreach (var field in fields) line += Field(field.name, field.value);
            Write(ref events, ".events.jsonl", line);
        }

        public void Dispose()
        {
            lock (gate)
            {
                if (clock != null && !disposed) Event(clock(), null, "end");
                disposed = true;
                measurements?.Dispose();
                events?.Dispose();
            }
        }

        void Write(ref StreamWriter file, string suffix, string line)
        {
            lock (gate)
            {
                // Engines destroy objects in no fixed order, so a last call may come after Dispose.
                if (disposed) return;
                // Flushing each line means that a game that crashes leaves whole lines, up to the crash.
                file = file ?? new StreamWriter(stem + suffix, false, Encoding.ASCII, 1 << 16) { AutoFlush = true };
                file.Write(line + "}\n");
            }
        }

        static string Field(string name, object value)
        {
            return value == null ? "" : "," + Json(name) + ":" + Json(value);
        }

        static string Json(object value)
        {
            if (value == null) return "null";
            if (value is bool) return (bool)value ? "true" : "false";
            if (value is string || value is Enum) return Quoted(value.ToString());
            if (value is float || value is double)
            {
                string digits = ((IFormattable)value).ToString("R", Invariant);
                double number = Convert.ToDouble(value, Invariant);
                return double.IsNaN(number) || double.IsInfinity(number) ? Quoted(digits) : digits;
            }
            TypeCode type = Convert.GetTypeCode(value);
            if (type >= TypeCode.SByte && type <= TypeCode.Decimal) return Convert.ToString(value, Invariant);
            if (value is IEnumerable)
            {
                var list = new StringBuilder();
                foreach (object item in (IEnumerable)value) list.Append(list.Length > 0 ? "," : "").Append(Json(item));
                return "[" + list + "]";
            }
            return Quoted(Convert.ToString(value, Invariant));
        }

        static string Quoted(string text)
        {
            var json = new StringBuilder("\"");
            foreach (char letter in text)
            {
                if (letter == '"' || letter == '\\') json.Append('\\').Append(letter);
                else if (letter < ' ' || letter > '~') json.Append("\\u").Append(((int)letter).ToString("x4", Invariant));
                else json.Append(letter);
            }
            return json.Append('"').ToString();
        }
    }
}
