//! Programs that take a password behind a short flag, or as an operand. Long flags are read as keys.

use self::Takes::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Takes {
    /// `-pSECRET`. After a blank comes something else.
    Attached,
    /// `-p SECRET`, or the same attached.
    Next,
    /// `-p SECRET` only, since other flags start alike.
    Apart,
    /// `user:SECRET`, with this separator. With an empty flag, it is any operand of that form.
    User(u8),
    Cookies,
    /// The last operand, if there are at least this many, and the flag's letter was given.
    Last(u8),
}

pub(crate) struct Program {
    /// Parted by commas, since a name may be a command and its subcommand.
    pub(crate) names: &'static str,
    pub(crate) flags: &'static [(&'static str, Takes)],
}

const fn program(names: &'static str, flags: &'static [(&'static str, Takes)]) -> Program {
    Program { names, flags }
}

#[rustfmt::skip]
pub(crate) const PROGRAMS: &[Program] = &[
    program("mysql,mysqldump,mysqladmin,mysqlimport,mysqlcheck,mysqlpump,mysqlsh,mysqlshow,mysqlslap,mysqlbinlog,mariadb,\
             mariadb-dump,mariadb-admin,mariabackup,xtrabackup,7z,7za,7zr,rar,unrar", &[("-p", Attached)]),
    program("sshpass,login,mongo,mongosh,mongodump,mongorestore,mongoexport,mongoimport,mongostat,mongotop,mongofiles,\
             cqlsh,cypher-shell,rabbitmqadmin,useradd,usermod,mydumper,myloader,mycli,beeline,hdbsql,isql-fb,psexec,\
             evil-winrm,crackmapexec,rdesktop,ncftp,ncftpget,ncftpput,racadm,esxcli,cf auth", &[("-p", Next)]),
    program("sqlcmd,osql,isql,tsql,bcp,mssql-cli,ipmitool,zip,unzip,mosquitto_pub,mosquitto_sub", &[("-P", Next)]),
    program("redis-cli,valkey-cli,keydb-cli,redis-benchmark", &[("-a", Next)]),
    program("ldapsearch,ldapadd,ldapmodify,ldapdelete,ldapwhoami,ldapcompare,ldapmodrdn,vsql,add-generic-password,\
             add-internet-password", &[("-w", Next)]),
    program("ldappasswd,slappasswd", &[("-w", Next), ("-s", Next), ("-a", Next)]),
    program("openssl", &[("-k", Apart), ("-K", Apart)]),
    program("ssh-keygen", &[("-N", Next), ("-P", Next)]),
    program("plink,pscp,psftp,putty", &[("-pw", Next)]),
    program("unlock-keychain,create-keychain", &[("-p", Next)]),
    program("security import", &[("-P", Next)]),
    program("snmpwalk,snmpget,snmpgetnext,snmpset,snmpbulkwalk,snmpbulkget,snmptable,snmptrap,snmpstatus",
            &[("-c", Next), ("-A", Next), ("-X", Next)]),
    program("smbclient,rpcclient,smbcacls,smbget,winexe,net ads,net rpc", &[("-U", User(b'%')), ("--user", User(b'%'))]),
    program("http,https,xh", &[("-a", User(b':'))]),
    program("curl,etcdctl", &[("-u", User(b':')), ("-U", User(b':')), ("--user", User(b':')), ("--proxy-user", User(b':')),
                              ("-b", Cookies)]),
    program("lftp", &[("-u", User(b',')), ("-u", User(b':'))]),
    program("sqlplus,sqlldr,expdp,impdp,rman,dgmgrl", &[("", User(b'/'))]),
    program("secret generic", &[("--from-literal", User(b'='))]),
    program("secret set", &[("-b", Next), ("--body", Next), ("--value", Next)]),
    program("schtasks", &[("/rp", Next), ("/RP", Next), ("/p", Next), ("/P", Next)]),
    program("xfreerdp,wfreerdp", &[("/p:", Attached)]),
    program("signtool,tasklist,taskkill,systeminfo", &[("/p", Next), ("/P", Next)]),
    program("nuget push", &[("-k", Apart)]),
    program("certutil", &[("-p", Next)]),
    program("htpasswd,mosquitto_passwd", &[("-b", Last(2))]),
    program("net use,net user,wpa_passphrase,rabbitmqctl add_user,rabbitmqctl change_password,rabbitmqctl authenticate_user", &[("", Last(2))]),
    program("openssl passwd,operator unseal,mkpasswd", &[("", Last(1))]),
];
