import type { z } from 'zod';
import type { objectName } from '../../../core/estate/object-views';
import type { approvalDetail, approvalView } from '../../../engine/gate/approval-views';
import type { evidenceItem } from '../../../engine/loop/evidence';
import type { callOutput, callView, runDetail, runSummary, stepView } from '../../../engine/loop/run-views';
import type { providerCheck, providerList } from '../../../engine/providers/routes';
import type { questionView } from '../../../engine/runs/questions';

export type { UpdateTopic } from '../../../api/updates';
export type { Right } from '../../../core/access/actor';
export type { Severity } from '../../../core/estate/severity';
export type { Page } from '../../../core/store/page';
export type { Slot } from '../../../engine/providers/types';

/** A value after its trip through JSON. */
export type Json<Value> = Value extends Date
  ? string
  : Value extends object
    ? { [Key in keyof Value]: Json<Value[Key]> }
    : Value;

/** What the API replies for one of its schemas: `Reply<typeof taskDetail>`. */
export type Reply<Schema extends z.ZodType> = Json<z.output<Schema>>;

/** What the API takes for one of its schemas. */
export type Input<Schema extends z.ZodType> = Json<z.input<Schema>>;

export type Approval = Reply<typeof approvalView>;
export type ApprovalDetail = Reply<typeof approvalDetail>;
export type Call = Reply<typeof callView>;
export type CallOutput = Reply<typeof callOutput>;
export type Evidence = Reply<typeof evidenceItem>;
export type ObjectName = Reply<typeof objectName>;
export type ProviderCheck = Reply<typeof providerCheck>;
export type Providers = Reply<typeof providerList>;
export type Question = Reply<typeof questionView>;
export type Run = Reply<typeof runSummary>;
export type RunDetail = Reply<typeof runDetail>;
export type Step = Reply<typeof stepView>;
