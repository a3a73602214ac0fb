// Shows push notifications. It handles no requests, so it can keep no page or footage on the phone.

self.addEventListener("install", () => self.skipWaiting());

self.addEventListener("push", (event) => {
  const { title, body, link } = event.data.json();
  const options = { body, tag: link, data: link, icon: "/static/icon-192.png" };
  event.waitUntil(self.registration.showNotification(title, options));
});

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(self.clients.openWindow(event.notification.data));
});
