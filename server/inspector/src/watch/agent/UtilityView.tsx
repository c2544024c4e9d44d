// One utility: each option's score as a bar, and each consideration's point on its curve.
import { useState } from 'react';
import type { GoalReport, OptionReport } from '../../rpc/methods';
import { Curve, type CurveSpec } from '../../shared/Curve';
import { Badge, Section } from '../../shared/controls';
import { scoreText } from '../../shared/numbers';
import { brief, valueText } from '../format';
import { Bar, Unmet, Verdict } from '../parts';
import type { Followed } from './followed';

const MOST_CONTEXTS = 30;

function contextText({ context = {} }: OptionReport): string {
  return Object.entries(context)
    .map(([name, value]) => `${name} ${valueText(value, Array.isArray(value) ? brief : String)}`)
    .join(' · ');
}

function adjustments({ weight, penalty, bias, retained }: OptionReport): string {
  return [
    weight !== 1 && weight !== 0 && `weight ${brief(weight)}`,
    penalty > 0 && `penalty ${brief(penalty)}`,
    bias !== 0 && `bias ${brief(bias)}`,
    retained > 0 && `retains ${brief(retained)}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

interface OptionProps {
  /** One for each context. */
  reports: OptionReport[];
  curves: { curve?: CurveSpec }[];
  best: number;
  /** The task that it runs, and the report on that if it is a goal. */
  run: string | undefined;
  goal: GoalReport | undefined;
}

// It shows the running context or else the best, unless another is picked.
function Option({ reports, curves, best, run, goal }: OptionProps) {
  const [picked, setPicked] = useState(0);
  const ranked = [...reports].sort((a, b) => Number(b.running) - Number(a.running) || b.score - a.score);
  const report = ranked[picked] ?? ranked[0];
  if (!report) {
    return null;
  }
  return (
    <div className="option" role="group" aria-label={report.name}>
      <div className="score">
        <b className="clip">{report.name}</b>
        <Bar share={report.score / best} lit={report.running} />
        <span>{scoreText(report.score)}</span>
        <Verdict verdict={report.verdict} />
      </div>
      <div className="runs row note">
        <span className="clip">runs {run}</span>
        {goal?.forced && (
          <Badge tone="warn" title="Its goal is forced by an override: see Plan">
            forced
          </Badge>
        )}
        {goal && (report.verdict === 'cannot_start' || goal.banned) && (
          <Verdict verdict={goal.banned ? 'banned' : goal.verdict} />
        )}
        <Unmet clauses={report.unmet ?? (report.verdict === 'cannot_start' ? goal?.unmet : undefined) ?? []} />
      </div>
      {ranked.length > 1 ? (
        <select aria-label="Context" value={picked} onChange={(event) => setPicked(Number(event.target.value))}>
          {ranked.slice(0, MOST_CONTEXTS).map((each, index) => (
            <option key={index} value={index}>
              {index + 1} of {ranked.length}: {contextText(each)} ({scoreText(each.score)})
            </option>
          ))}
        </select>
      ) : (
        report.context && <p className="note clip">{contextText(report)}</p>
      )}
      {report.considerations.map(({ input, value, min, max, x, score }, index) => (
        <div className="consideration row" key={index}>
          <Curve spec={curves[index]?.curve ?? {}} width={84} height={46} at={{ x, y: score }} />
          <div className="grow">
            <p className="clip" title={input}>
              <code>{input}</code> <span className="muted">=</span> {brief(value)}
            </p>
            <p className="note clip">
              {brief(min)} to {brief(max)} · scores {scoreText(score)}
            </p>
          </div>
        </div>
      ))}
      <p className="note clip">{adjustments(report)}</p>
    </div>
  );
}

export function UtilityView({ name, active, followed }: { name: string; active: boolean; followed: Followed }) {
  const options = new Map<string, OptionReport[]>();
  let best = 1;
  for (const report of followed.why.options.filter(({ utility }) => utility === name)) {
    const reports = options.get(report.name) ?? [];
    reports.push(report);
    options.set(report.name, reports);
    best = Math.max(best, report.score);
  }
  const written = followed.brain.utilities?.[name]?.options;
  return (
    <Section title={`Utility · ${name}`} aside={!active && <span className="muted">not running</span>}>
      {[...options].map(([option, reports]) => (
        <Option
          key={option}
          reports={reports}
          curves={written?.[option]?.considerations ?? []}
          best={best}
          run={written?.[option]?.run}
          goal={followed.why.goals.find((goal) => goal.name === written?.[option]?.run)}
        />
      ))}
      {followed.why.truncated && <p className="note">The daemon left out some options, for the size of its reply.</p>}
    </Section>
  );
}
