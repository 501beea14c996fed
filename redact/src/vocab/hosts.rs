//! URLs whose path is the credential.

/// The end of a host, and how the path begins before the secret. With no host, the rest has to look generated.
#[rustfmt::skip]
pub(crate) const WEBHOOKS: &[(&str, &[&str])] = &[
    ("hooks.slack.com", &["/services/", "/workflows/", "/triggers/", "/actions/", "/commands/"]),
    ("discord.com", &["/api/webhooks/"]),
    ("discordapp.com", &["/api/webhooks/"]),
    (".office.com", &["/webhookb2/", "/webhook/"]),
    ("hooks.zapier.com", &["/hooks/catch/"]),
    ("api.telegram.org", &["/bot", "/file/bot"]),
    ("open.feishu.cn", &["/open-apis/bot/v2/hook/"]),
    ("open.larksuite.com", &["/open-apis/bot/v2/hook/"]),
    ("events.pagerduty.com", &["/integration/"]),
    ("maker.ifttt.com", &["/trigger/"]),
    ("hc-ping.com", &["/"]),
    ("nosnch.in", &["/"]),
    (".infura.io", &["/v3/", "/ws/v3/"]),
    (".alchemy.com", &["/v2/"]),
    (".alchemyapi.io", &["/v2/"]),
    (".quiknode.pro", &["/"]),
    ("api.netlify.com", &["/build_hooks/"]),
    ("api.vercel.com", &["/v1/integrations/deploy/"]),
    (".sumologic.com", &["/receiver/v1/http/"]),
    (".loggly.com", &["/inputs/", "/bulk/"]),
    (".make.com", &["/"]),
    // Mattermost and Rocket.Chat.
    ("", &["/hooks/"]),
];
