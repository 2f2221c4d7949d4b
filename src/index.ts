// The library: one function for each command. It takes the command's options, and returns its --json document.

export { type DiffOptions, type DiffReport, diff } from "./commands/diff/diff.ts";
export { type DoctorOptions, type DoctorReport, doctor } from "./commands/doctor/doctor.ts";
export { type EvaluateOptions, type EvaluationForecast, evaluate } from "./commands/evaluate/evaluate.ts";
export { type ExportOptions, type ExportReport, exportRecords } from "./commands/export/export.ts";
export type { DryRunReport } from "./commands/generate/dry-run.ts";
export { type GenerateOptions, generate } from "./commands/generate/generate.ts";
export { type ImportOptions, type ImportReport, importInputs } from "./commands/import/import.ts";
export { type MixOptions, type MixReport, mix } from "./commands/mix/mix.ts";
export { type ReviewOptions, type ReviewReport, review } from "./commands/review/review.ts";
export { type ScoreOptions, type ScoreReport, score } from "./commands/score/score.ts";
export { type SolveForecast, type SolveOptions, type SolveReport, solve } from "./commands/solve/solve.ts";
export { type TrainOptions, type TrainReport, train } from "./commands/train/train.ts";
export type { Said, TutorEvent } from "./commands/tutor/conversation.ts";
export { type TutorOptions, type TutorSession, tutor } from "./commands/tutor/tutor.ts";
export type { VerifyReport } from "./commands/verify/report.ts";
export { type VerifyOptions, verify } from "./commands/verify/verify.ts";
export { type Viewer, type ViewOptions, view } from "./commands/view/view.ts";
export { type WorkerOptions, type WorkerReport, worker } from "./commands/worker/worker.ts";
export type { ConfigInput } from "./config/config.ts";
export type { RunOptions } from "./config/options.ts";
export type { Plugin, PluginCheck } from "./config/plugins.ts";
export { ModelError, OutsideError, SandboxError, StoreError, TutorforgeError, UserError } from "./core/errors.ts";
export type { Log, Progress } from "./core/log.ts";
export type { Report } from "./corpus/report/report.ts";
export type { Forecast } from "./engine/forecast.ts";
export type { EvaluationReport } from "./evaluation/report.ts";
