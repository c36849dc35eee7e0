/** The state of a Linux host, apart from its network. An optional field that is missing was not seen. */

export interface Resolver {
  nameservers: string[];
  search: string[];
  options: string[];
}

export interface HostsEntry {
  address: string;
  names: string[];
}

export interface Listener {
  protocol: 'tcp' | 'udp';
  /** `0.0.0.0`, `::` or `*` for every address. */
  address: string;
  port: number;
  /** Only root sees the processes of other users. */
  process?: string;
}

/** A systemd unit. */
export interface Unit {
  name: string;
  /** `active`, `inactive`, `failed` or `activating`. */
  state: string;
  /** Such as `running`, `exited` or `auto-restart`. */
  detail: string;
}

/** A program that runs in the background. Its processes are listed as one. */
export interface Daemon {
  name: string;
  user: string;
  /** A signal has stopped it, so it holds its ports and answers nothing. */
  stopped?: true;
}

export interface Mount {
  path: string;
  device: string;
  type: string;
  readOnly: boolean;
  bytes?: number;
  freeBytes?: number;
  inodes?: number;
  freeInodes?: number;
}

/** A file or folder under `/etc`. */
export interface EtcFile {
  path: string;
  /** In octal, such as `644`. */
  mode: string;
  /** Such as `root:root`. */
  owner: string;
  /** It differs when the content does. For a symbolic link it is `-> target`, and a folder has none. */
  hash?: string;
  /** An ISO time. */
  modifiedAt?: string;
}

export interface Certificate {
  path: string;
  subject: string;
  /** The DNS names and addresses that it is valid for. */
  names: string[];
  /** ISO times. */
  notBefore: string;
  notAfter: string;
}
