import type { ItemOf, ReplyOf } from '../../../client';

export type { UpdateTopic } from '../../../api/updates';
export type { EventOf, InputOf, ItemOf, ReplyOf } from '../../../client';
export type { Right } from '../../../core/access/actor';
export type { Severity } from '../../../core/estate/severity';
export type { Page } from '../../../core/store/page';
export type { Slot } from '../../../engine/providers/types';

export type Approval = ItemOf<'list-approvals'>;
export type ApprovalDetail = ReplyOf<'get-approval'>;
export type Call = Step['calls'][number];
export type Evidence = RunDetail['evidence'][number];
export type ObjectName = Omit<ReplyOf<'search-objects'>[number], 'within'>;
export type ProviderCheck = ReplyOf<'check-provider'>;
export type Providers = ReplyOf<'list-providers'>;
export type Question = ItemOf<'list-questions'>;
export type Run = ItemOf<'list-runs'>;
export type RunDetail = ItemOf<'list-turns'>;
export type Step = RunDetail['steps'][number];
